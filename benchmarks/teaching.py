"""Teaching with five frames of one video of mating-agar, scored on its other two videos.

The model must not have seen that set: `make model` leaves such a one in build/model/left-out.model.
"""

import argparse
import tempfile
from pathlib import Path

from common import DATA, truth_of_some, wormsight
from other_labs import counted

SET = DATA / "labs" / "train" / "mating-agar"

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--video", default="1", choices=["1", "2", "3"])
    parser.add_argument("--minutes", type=float, default=2)
    arguments = parser.parse_args()
    video = sorted((SET / "images").glob(f"mating{arguments.video}*"))
    frames = {file.name for file in video[:: len(video) // 5][:5]}
    others = sorted(set((SET / "images").iterdir()) - set(video))
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        five = truth_of_some(SET / "truth.json", frames.__contains__, work / "five.json")
        wormsight("import", five, "--images", SET / "images", "--out", work / "labels")
        options = "--from", arguments.model, "--minutes", arguments.minutes, "--device", "cpu"
        print(wormsight("train", work / "labels", "--out", work / "taught.model", *options))
        for name, model in (("before", arguments.model), ("after", work / "taught.model")):
            counts, _ = counted(SET / "truth.json", others, model)
            missed = counts["worms"] - counts["found"]
            print(f"{name}: missed {missed} of {counts['worms']}, wrong {counts['wrong']}")
