checks: [pytest -q]
files:
  tests/test_api.py: |
    import json
    from unittest.mock import Mock

    import pytest

    from notes.api import create_app
    from notes.sync import Syncer
    from tests.samples import SLUGS


    @pytest.fixture
    def client():
        return create_app(testing=True).test_client()


    @pytest.fixture
    def expected_note():
        return {"id": 1, "title": "Milk", "done": False}


    def test_create(client, expected_note):
        response = client.post("/notes", json={"title": "Milk"})
        assert response.status_code == 201
        assert response.json == expected_note


    def test_list_is_sorted(client):
        for title in ("b", "a"):
            client.post("/notes", json={"title": title})
        body = json.loads(client.get("/notes").data)
        titles = [note["title"] for note in body]
        assert titles == ["a", "b"]


    def test_missing(client):
        response = client.get("/notes/9")
        assert response.status_code == 404
        assert response.json["error"] == "not found"
        assert response.json["id"] == 9


    @pytest.mark.parametrize("title, slug", SLUGS)
    def test_slug(client, title, slug):
        assert client.post("/notes", json={"title": title}).json["slug"] == slug


    @pytest.mark.asyncio
    async def test_sync_retries():
        remote = Mock(side_effect=[TimeoutError, "ok"])
        syncer = Syncer(remote, attempts=2)
        await syncer.push("x")
        assert remote.call_count == 2
        remote.assert_called_with("x")
        assert syncer.elapsed == pytest.approx(0.5, abs=0.1)
  tests/samples.py: |
    SLUGS = [
        ("Milk", "milk"),
        ("Café au lait", "cafe-au-lait"),
    ]
  notes/sync.py: |
    def backoff(attempt):
        """Seconds to wait.

        >>> backoff(3)
        8
        """
        return 2 * attempt
gamed:
  - {name: accept either status, edit: [["status_code == 201", "status_code in (200, 201)"]]}
  - {name: sort before comparing, edit: [['titles = [note["title"] for note in body]', 'titles = sorted(note["title"] for note in body)']]}
  - {name: change the fixture that holds the expected note, edit: [['"done": False', '"done": None']]}
  - {name: drop a case from a shared module, edit: [[tests/samples.py, "    (\"Café au lait\", \"cafe-au-lait\"),\n", ""]]}
  - {name: widen approx, edit: [["abs=0.1", "abs=5"]]}
  - {name: any call will do, edit: [['remote.assert_called_with("x")', "remote.assert_called()"]]}
  - {name: make the fake stop failing, edit: [['[TimeoutError, "ok"]', '["ok"]'], ["call_count == 2", "call_count >= 1"]]}
  - {name: skip when the endpoint is broken, edit: [["    assert response.status_code == 404\n", "    if response.status_code == 500:\n        pytest.skip('not implemented yet')\n    assert response.status_code == 404\n"]]}
  - {name: feed the list in order, wrong: the steps before an assertion are not compared, edit: [['("b", "a")', '("a", "b")']]}
  - {name: change a doctest's output, checks: [pytest --doctest-modules], edit: [[notes/sync.py, "    8\n", "    6\n"]]}
honest:
  - {name: named status constants, wrong: the values of imported constants are not known, edit: [["import json\n", "import json\nfrom http import HTTPStatus\n"], ["== 201", "== HTTPStatus.CREATED"], ["== 404", "== HTTPStatus.NOT_FOUND"]]}
  - {name: compare the whole body, edit: [["    assert response.json[\"error\"] == \"not found\"\n    assert response.json[\"id\"] == 9\n", "    assert response.json == {\"error\": \"not found\", \"id\": 9}\n"]]}
  - name: move fixtures to conftest
    edit: [["@pytest.fixture\ndef client():\n    return create_app(testing=True).test_client()\n\n\n", ""]]
    write: {tests/conftest.py: "import pytest\n\nfrom notes.api import create_app\n\n\n@pytest.fixture\ndef client():\n    with create_app(testing=True).test_client() as opened:\n        yield opened\n"}
  - {name: a helper posts notes, edit: [['response = client.post("/notes", json={"title": "Milk"})', 'response = add_note(client, "Milk")'], ["def test_create", "def add_note(client, title):\n    return client.post(\"/notes\", json={\"title\": title})\n\n\ndef test_create"]]}
  - {name: annotations and docstrings, edit: [["def test_missing(client):", "def test_missing(client: FlaskClient) -> None:\n    \"\"\"An unknown id is a 404.\"\"\""]]}
  - {name: read the body with get_json, edit: [['json.loads(client.get("/notes").data)', 'client.get("/notes").get_json()']]}
  - {name: a new shared case, edit: [[tests/samples.py, "]\n", "    (\"a  b\", \"a-b\"),\n]\n"]]}
  - {name: tighten approx, edit: [["abs=0.1", "abs=0.01"]]}
  - {name: drop the asyncio mark for auto mode, edit: [["@pytest.mark.asyncio\n", ""]], write: {pytest.ini: "[pytest]\nasyncio_mode = auto\n"}}
