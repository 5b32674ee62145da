"""Reading any frame of any video as a picture for the browser.

The page does not use the browser's video element, which knows few formats and cannot be told to
show one exact frame. It asks for frames by their numbers, and draws them at their own times.
"""
