"""Labels to and from other programs: COCO, label images, ImageJ ROIs and SegBio's files."""
