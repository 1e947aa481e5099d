"""Make the student's archive. The site and the wheel use the same files and the same check."""

import argparse
import hashlib
import json
import sys
import tomllib
import zipfile
from fnmatch import fnmatch
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DIGESTS = "notebooks/digests.json"
# What `make lab` and nbmake need, and the manual shows, besides the files of the wheel.
BESIDE_THE_WHEEL = (
    "LICENSE",
    "Makefile",
    "README.md",
    "conftest.py",
    "docs/*.png",
    "environment.yml",
    "pyproject.toml",
    "scripts/*.py",
    "scripts/in-env",
    DIGESTS,
)
ANSWERED_IN_A_LECTURE = ("## Your turn", "## Exercises")


def course_files(root: Path) -> list[str]:
    """The paths that students get. Raises ValueError if one of them may hold someone's work."""
    build = tomllib.loads((root / "pyproject.toml").read_text("utf-8"))["tool"]["hatch"]["build"]
    patterns = [pattern.lstrip("/") for pattern in (*build["include"], *BESIDE_THE_WHEEL)]
    names = sorted(
        path.relative_to(root).as_posix()
        for path in {path for pattern in patterns for path in root.glob(pattern)}
        if path.is_file() and not any(fnmatch(path.name, copy) for copy in build["exclude"])
    )
    recorded = _recorded(root)
    suspects = [
        name
        for name in names
        if name.endswith(".ipynb") and digest(root / name) != recorded.get(name)
    ]
    if suspects:
        advice = (_advice(name, name in recorded) for name in suspects)
        raise ValueError("\n".join(["These notebooks may hold someone's answers.", *advice]))
    return names


def digest(notebook: Path) -> str:
    """Changes when an answer is filled in. Most of a lecture can be edited without changing it."""
    try:
        cells = json.loads(notebook.read_text("utf-8"))["cells"]
    except (ValueError, KeyError, TypeError):
        raise ValueError(f"{notebook} is not a readable notebook. Restore or move it.") from None
    watched: list[object] = []
    section = ""
    for cell in cells:
        source = "".join(cell["source"]).strip()
        is_code = cell["cell_type"] == "code"
        if not is_code and source.startswith("## "):
            section = source
        if notebook.parent.name != "lectures":
            watched.append([source, bool(cell.get("outputs"))])
        elif section.startswith(ANSWERED_IN_A_LECTURE) and (source or cell.get("outputs")):
            watched.append(source if is_code else "some text")
    return hashlib.sha256(json.dumps(watched).encode()).hexdigest()[:16]


def record(root: Path, notebook: Path) -> None:
    """Declare that this notebook, as it stands, holds no answers."""
    name = notebook.resolve().relative_to(root.resolve()).as_posix()
    digests = _recorded(root) | {name: digest(notebook)}
    current = {name: value for name, value in sorted(digests.items()) if (root / name).exists()}
    (root / DIGESTS).write_text(json.dumps(current, indent=1) + "\n", "utf-8")


def write_archive(root: Path, target: Path) -> None:
    names = course_files(root)
    target.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name in names:
            archive.write(root / name, f"bayes-course/{name}")


def _recorded(root: Path) -> dict[str, str]:
    file = root / DIGESTS
    return json.loads(file.read_text("utf-8")) if file.exists() else {}


def _advice(name: str, is_known: bool) -> str:
    fault = "has changed" if is_known else "is not one of the course's"
    if name.startswith("notebooks/homework/"):
        return f"{name} {fault}. Move it out of notebooks/, then run `make homework`."
    remedy = "Restore it from git" if is_known else "Move it out of notebooks/"
    return f"{name} {fault}. {remedy} or, if it holds no answers, run `make accept ARGS={name}`."


def main(given: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.handout", description=__doc__)
    parser.add_argument(
        "--accept", nargs="+", type=Path, metavar="NOTEBOOK", help="record these as unsolved"
    )
    accepted = parser.parse_args(given).accept or []
    try:
        for notebook in accepted:
            if notebook.resolve().parent.name == "homework":
                raise ValueError("Homework comes from its master. Run `make homework`.")
            record(ROOT, notebook)
        if not accepted:
            write_archive(ROOT, ROOT / "dist/bayes-course.zip")
            print("Wrote dist/bayes-course.zip")
    except (ValueError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
