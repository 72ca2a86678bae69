"""Files and frames to the verdict table, in four stages: open, formats, layout and reduce."""
