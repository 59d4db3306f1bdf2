"""The filters of Trainable Weka Segmentation. Each takes an 8-bit image and gives planes of its size."""
