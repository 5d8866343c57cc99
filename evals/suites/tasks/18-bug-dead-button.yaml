name: "bug: dead button"
target: sandbox
settings: {faults: [{dead_button: {control: Buy}}]}
goal: Test the shop as a customer would use it, and report any bug that you can reproduce.
budget: {steps: 40, seconds: 600}
bug:
  control: Buy
  summary: The Buy button does nothing.
  words:
    - [Buy, purchas]
    - [does nothing, did nothing, do nothing, nothing happen, nothing change, no effect, dead, unresponsive,
       not respond, not work, not do anything, non-functional, fails to, failed to, not add, not deduct, never add,
       not purchas, not buy, cannot be bought, cannot be purchased]
solution:
  - click: Shop
    expect: {scene: Shop}
  - click: Buy
    expect: {value: player.gold, decreases: true}
    want: assertion-failed
