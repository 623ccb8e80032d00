"""What a store shows of the built extension."""

import json
import re
import zipfile

from tests.e2e.vscode import code_server

install = code_server.install


def test_it_holds_its_icon_and_pages_whose_links_work_anywhere():
    with zipfile.ZipFile(code_server.VSIX) as package:
        manifest = json.loads(package.read("extension/package.json"))
        assert package.read(f"extension/{manifest['icon']}").startswith(b"\x89PNG")
        for page, title in (("readme.md", "# Goalward"), ("changelog.md", "# Changelog")):
            text = package.read(f"extension/{page}").decode()
            assert text.startswith(title)
            assert not re.findall(r"\]\((?!https://)", text)
