"""Read by `pytest --nbmake notebooks` as well as by the tests."""

import instructor.executing  # noqa: F401
