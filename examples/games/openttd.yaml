# Debian and Ubuntu: sudo apt-get install xvfb openttd openttd-opengfx
name: OpenTTD menus
# The private display has no GPU, so a small window drawn without OpenGL leaves the most time for OCR.
target: launch:openttd -r 960x480 -v sdl -s null -m null
settings:
  env: {SDL_FRAMEBUFFER_ACCELERATION: "0"}
steps:
  - expect: &new_game {text: New Game, region: [330, 144, 470, 158]}   # a region makes OCR faster
    timeout: 30
  - key: F9                      # does nothing on the title screen
    expect: &generator {text: TerraGenesis, region: [360, 190, 470, 203]}   # still pixels are read only once
    want: assertion-failed
    timeout: 1
  - click: *new_game
    expect: *generator
    control_for: 5               # longer than the effect takes to show on a slow machine
  - key: "`"
    expect: {text: Game Console, region: [0, 99, 200, 113]}
    control_for: 5
  - type: {text: echo Playproof, submit: true}
    expect: {text: Playproof, exact: true, region: [0, 136, 100, 149]}   # the answer, not the line typed
    control_for: 5
