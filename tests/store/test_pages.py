from goalward.store.pages import KEPT_REPORTS, page_file, purge_pages, write_page, write_report


def test_an_unchanged_page_is_not_written_again(tmp_path):
    file = page_file(tmp_path, tmp_path / "app", "g1")
    write_page(file, "one")
    written = file.stat().st_ino
    write_page(file, "one")
    assert file.stat().st_ino == written
    write_page(file, "two 😀")
    assert file.read_text(encoding="utf-8") == "two 😀"


def test_only_the_latest_reports_are_kept(tmp_path):
    reports = [
        write_report(tmp_path, tmp_path / "app", "changes.diff", str(n)) for n in range(KEPT_REPORTS + 5)
    ]
    assert sum(report.exists() for report in reports) == KEPT_REPORTS
    assert reports[-1].exists()


def test_a_purge_spares_other_folders(tmp_path):
    mine, theirs = (page_file(tmp_path, tmp_path / name, "g1") for name in ("mine", "theirs"))
    for file in (mine, theirs):
        write_page(file, "text")
    purge_pages(tmp_path, tmp_path / "mine")
    assert (mine.exists(), theirs.exists()) == (False, True)
