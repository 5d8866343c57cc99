# Debian and Ubuntu: sudo apt-get install xvfb supertux
name: SuperTux menus
target: launch:supertux2 --geometry 1280x720 --renderer sdl
steps:
  # A region makes OCR faster. The title screen fades in, so wait for it first.
  - expect: {text: Start Game, region: &menu [440, 280, 840, 560]}
    timeout: 30
  - click: {text: Start Game, region: *menu}
    expect: {text: Contrib Levels, region: *menu}
    control_for: 5               # longer than the effect takes to show on a slow machine
  - click: {text: Load Game, region: *menu}
    want: unresolved-coords      # there is no such button
  - key: Escape
    expect: {text: Level Editor, region: *menu}
    decoy: {key: F9}             # another key must not do the same
    control_for: 5
  - click: {text: Options, region: *menu}
    expect: {text: Select Language}
    control_for: 10
    timeout: 10
