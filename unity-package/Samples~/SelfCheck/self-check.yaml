# Add PlayproofSelfCheck to an empty GameObject in a new scene, keep the Game view in front, and run:
#   playproof run self-check.yaml
name: self-check
target: unity
steps:
  - play: false
  - compile: true
  - play: true
  - expect: {text: Ready}
    timeout: 20

  # A click arrives, and the game's state can be read.
  - click: Collect
    expect: {value: PlayproofSelfCheck.Coins, changes_by: 1}

  # The capture is fresh, has the overlay UI, and is the right way up.
  - click: Collect
    expect: {text: "Coins: 2", via: ocr}
    timeout: 20

  # What does not work is not verified.
  - click: Broken
    expect: {value: PlayproofSelfCheck.Coins, changes_by: 1}
    timeout: 1
    want: assertion-failed
  - click: Covered
    expect: {value: PlayproofSelfCheck.Coins, equals: -1}
    timeout: 1
    want: action-failed

  - play: false
