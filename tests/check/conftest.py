import json

import pytest


@pytest.fixture
def found(cli):
    """Runs `check`, and gives each finding as `check path:line`."""

    def run(arguments="", files=None, cwd=None):
        result = cli(f"check --output json {arguments}", files, cwd)
        assert result.out, result.err
        findings = json.loads(result.out)["findings"]
        assert result.exit == bool(findings)
        return [f"{each['check']} {each['path']}:{each['line']}" for each in findings]

    return run
