"""Read by `pytest --nbmake notebooks` as well as by the tests."""

import scripts.executing  # noqa: F401
