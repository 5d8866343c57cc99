# Debian and Ubuntu: sudo apt-get install xvfb supertux
name: SuperTux menus
# The private display has no GPU, so a small window drawn without OpenGL leaves the most time for OCR.
target: launch:supertux2 --geometry 640x480 --renderer sdl --disable-sound --disable-music
settings:
  env: {SDL_RENDER_DRIVER: software, SDL_FRAMEBUFFER_ACCELERATION: "0"}
steps:
  # The smaller a region, the faster OCR reads it. The title screen fades in, so wait for it first.
  - expect: &start {text: Start Game, region: [240, 193, 400, 213]}
    timeout: 30
  - click: *start
    expect: {text: Contrib Levels, region: &third_row [240, 241, 400, 261]}
    control_for: 5               # longer than the effect takes to show on a slow machine
  - click: {text: Load Game, region: *third_row}
    want: unresolved-coords      # there is no such button
    timeout: 1
  - key: Escape
    expect: {text: Level Editor, region: [240, 265, 400, 285]}
    decoy: {key: F9}             # another key must not do the same
    control_for: 5
  - click: {text: Options, region: *third_row}
    expect: {text: Select Language, region: [220, 64, 420, 84]}
    control_for: 5
