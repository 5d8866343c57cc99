# The button looks fine, but no player could press it.
name: catch an invisible cover
target: sandbox
settings:
  faults: [{invisible_cover: Start Game}]
steps:
  - click: Start Game
    expect: {scene: Castle}
    want: action-failed
