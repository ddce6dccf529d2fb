"""The Python examples of the docs, run in page order from the root of the repository."""

import re

import pytest
from conftest import ROOT

PAGES = ["README.md", "crates/python/README.md", "docs/python.md", "docs/dask.md"]


@pytest.mark.parametrize("page", PAGES)
def test_examples_run(page, monkeypatch, tmp_path):
    (tmp_path / "docs").symlink_to(ROOT / "docs")
    monkeypatch.chdir(tmp_path)
    examples, names = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL), {}
    assert examples
    for example in examples:
        exec(example, names)
