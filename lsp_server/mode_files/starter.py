"""The modes file that `init` writes for a project."""

import re
from collections.abc import Sequence

from lsp_server.mode_files.survey import ONLY_FOR_TESTS, Survey
from lsp_server.model.words import abridged, one_line, series
from lsp_server.syntax import writing

_FOLDERS_NAMED = 4
_OF_GIT = ("git push --force", "git push --force-with-lease", "git push --delete")

_FILE = """\
# Modes for coding agents. `agent-modes check` finds mistakes in this file, and tries each example.

deny: # in every mode
  read: {secrets}

ask: # in every mode, even with auto-run
  command:{final_commands}

customModes:
  - slug: reviewer
    name: Reviewer
    description: {of_reviewer}
    roleDefinition: You review changes for faults, and say what you would do instead.
    groups:
      - read{test_runners}
    examples:
      allow:
        - command: git diff main{a_test_run}
      deny:
        - edit: {a_source}
        - read: .env.local

  - slug: tester
    name: Tests only
    description: Runs any command, and changes only tests
    roleDefinition: You write and run this project's tests, and leave the code under test as it is.
    groups:
      - read
      - - edit
        - fileRegex: {tests}
          description: {tests_in_words}
      - command
    examples:
      allow:
        - edit: {a_test}{a_test_run}
      deny:
        - edit: {a_source}

  - slug: source-only
    name: Source only
    description: Runs any command, and changes neither the tests nor the docs folder
    roleDefinition: You change the code until the tests pass, and leave the tests as they are.
    groups:
      - read
      - - edit
        - fileRegex: {source}
          description: {source_in_words}
      - command
    examples:
      allow:
        - edit: {a_source}{a_test_run}
      ask:{final_examples}
      deny:
        - edit: {a_test}

  - slug: docs-writer
    name: Docs Writer
    description: Changes only documentation
    roleDefinition: You write and edit this project's documentation.
    groups:
      - read
      - - edit
        - fileRegex: {docs}
    examples:
      allow:
        - edit: README.md
      deny:
        - edit: {a_source}
"""


def for_project(project: Survey) -> tuple[str, list[str]]:
    """Return the file's text, and some lines that sum it up."""
    folders = project.test_folders or ([] if project.test_patterns else ["tests/"])
    docs_folders = project.docs_folders or ["docs/"]
    tests, docs = [*_patterns(folders), *project.test_patterns], _patterns(docs_folders)
    in_words = _named([*folders, *(["the test files beside the code"] if project.test_patterns else [])])
    others = _named([*folders, *docs_folders, *(["test files"] if project.test_patterns else [])])
    final, runners = [*_OF_GIT, *project.final_commands], project.test_commands
    plain = [command for command in project.final_commands if "*" not in command]
    of_reviewer = "Reads and runs the tests, and changes nothing" if runners else "Reads, and changes nothing"
    values = {
        "of_reviewer": of_reviewer,
        "tests": "|".join(tests),
        "tests_in_words": f"only {in_words}",
        "source": f"^(?!{'|'.join(map(_from_start, [*tests, *docs]))})",
        "source_in_words": f"anything but {others}",
        "docs": "|".join([*docs, r"\.mdx?$"]),
        "a_test": project.a_test or f"{folders[0]}new-test",
        "a_source": project.a_source or "src/new-file",
    }
    text = _FILE.format(
        **{key: writing.scalar(value, in_brackets=False) for key, value in values.items()},
        secrets=writing.flow(project.secrets),
        final_commands=_items(final, "    - "),
        final_examples=_items([_OF_GIT[0], *plain[:1]], "        - command: "),
        a_test_run=_items(runners[:1], "        - command: "),
        test_runners=f"\n      - - command\n        - allowedCommands: {writing.flow(runners)}"
        if runners
        else "",
    )
    return text, [
        f"  reviewer     {of_reviewer}",
        f"  tester       Changes only {in_words}",
        f"  source-only  Changes anything but {others}",
        f"  docs-writer  Changes only {_named([*docs_folders, 'Markdown'])}",
        f"No mode may read {series(each for each in project.secrets if each[0] != '!')}.",
        f"Every mode asks before {series(final)}.",
    ]


def _patterns(folders: Sequence[str]) -> list[str]:
    """Return patterns for some folders. Where there are many, one stands for those of all the packages."""

    def pattern(folder: str) -> str:
        *above, name, _ = re.sub(r"[\\^$.*+?()[\]{}|]", r"\\\g<0>", folder).split("/")
        if len(folders) > _FOLDERS_NAMED and name in ONLY_FOR_TESTS:
            return f"(^|/){name}/"
        if len(folders) > _FOLDERS_NAMED and above[1:]:
            above[1] = "[^/]+"
        return "^" + "/".join([*above, name, ""])

    return list(dict.fromkeys(map(pattern, folders)))


def _from_start(pattern: str) -> str:
    if pattern.startswith("(^|/)"):
        return f"(.*/)?{pattern.removeprefix('(^|/)')}"
    return pattern[1:] if pattern.startswith("^") else f".*{pattern}"


def _named(places: Sequence[str]) -> str:
    return series(abridged([one_line(place) for place in places], _FOLDERS_NAMED + 1))


def _items(texts: Sequence[str], start: str) -> str:
    return "".join(f"\n{start}{writing.scalar(text, in_brackets=False)}" for text in texts)
