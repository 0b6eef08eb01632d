// This empty file replaces the theme's script of 1.5 MB. The icons come from its web font instead.
