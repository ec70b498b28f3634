from pathlib import Path

from derive.handouts.building import build

ROOT = Path(__file__).parents[2]


def test_output_is_what_the_lessons_build(tmp_path):
    def contents(folder):
        return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}

    build(ROOT / "proofs", tmp_path)
    fresh, kept = contents(tmp_path), contents(ROOT / "output")
    stale = sorted(name for name in fresh | kept if fresh.get(name) != kept.get(name))
    assert not stale, "run `derive build`, and commit output/"
