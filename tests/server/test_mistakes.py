import json

from tests.support.mistakes import EXPECTED, FOLDER

SEVERITIES = {1: "error", 2: "warning", 3: "information", 4: "hint"}


def assert_as_expected(name, found):
    """`found` holds a code, a severity and a line for each diagnostic."""
    expected = EXPECTED[name]
    assert [each[:2] for each in found] == (
        [(expected["code"], expected["severity"])] if "code" in expected else []
    ), name
    assert all(line in expected["lines"] for *_, line in found), name


def test_through_check(site):
    files = json.loads(site.run("check", "--format", "json", *(FOLDER / name for name in EXPECTED)).stdout)[
        "files"
    ]
    for name, file in zip(EXPECTED, files, strict=True):
        assert file["hostLoads"] == EXPECTED[name]["hostLoads"], name
        assert_as_expected(
            name, [(each["code"], each["severity"], each["line"]) for each in file["diagnostics"]]
        )


async def test_through_lsp_and_each_fix_removes_its_diagnostic(client):
    for name, expected in EXPECTED.items():
        text = (FOLDER / name).read_text()
        found = await client.open(text)
        assert_as_expected(
            name,
            [
                (each["code"], SEVERITIES[each["severity"]], each["range"]["start"]["line"] + 1)
                for each in found
            ],
        )
        fixes = await client.actions(found[0]["range"], only=["quickfix"]) if found else []
        assert fixes or not expected.get("quickFix"), name
        for fix in fixes:
            await client.open(text)
            left = {each["code"] for each in await client.apply(fix["edit"]["changes"][client.uri])}
            assert not left, name
