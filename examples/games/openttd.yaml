# Debian and Ubuntu: sudo apt-get install xvfb openttd openttd-opengfx
name: OpenTTD menus
target: launch:openttd -r 1280x720 -v sdl -s null -m null
steps:
  - expect: {text: New Game}
    timeout: 30
  - key: F9                      # does nothing on the title screen
    expect: &generator {text: World Generation, region: [400, 190, 880, 240]}   # a region makes OCR faster
    want: assertion-failed
  - click: New Game
    expect: *generator
    control_for: 10              # longer than the effect takes to show on a slow machine
    timeout: 10
  - key: "`"
    expect: {text: Game Console, region: &console [0, 120, 400, 240]}
    control_for: 5
  - type: {text: echo Playproof, submit: true}
    expect: {text: Playproof, exact: true, region: *console}   # the answer, not the line typed
    control_for: 5
