"""What the viewer and the study share: a guarded server, tiles, and the stage that shows them."""
