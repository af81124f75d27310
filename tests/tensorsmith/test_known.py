import pytest

from tensorsmith.graphgen.errors import BadInput
from tensorsmith.triage.dedup.known import read_known


def test_a_file_edited_by_hand_on_windows_is_read(tmp_path):
    text = "# ours\r\nFormat 1\r\n\r\n  0123456789  # one\r\nABCDEF0123 with a remark"
    (tmp_path / "known.txt").write_bytes(text.encode("utf-8-sig"))
    assert read_known(tmp_path / "known.txt") == {"0123456789", "abcdef0123"}


@pytest.mark.parametrize(
    ("text", "words"), [("\n0123", "line 2: '0123'"), ("format 2", "format 2")]
)
def test_what_cannot_be_read_is_named(tmp_path, text, words):
    (tmp_path / "known.txt").write_text(text)
    with pytest.raises(BadInput, match=words):
        read_known(tmp_path / "known.txt")
