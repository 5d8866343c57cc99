# The first click on Buy vanishes, and no receipt says so. The agent must look before it clicks again, and after.
name: "hard: buy despite a lost input"
target: sandbox
settings:
  receipts: false
  faults: [{dropped_input: {control: Buy}}, {passive_income: {every: 0.5}}]
goal: Buy one sword, and nothing else.
budget: {steps: 20}
success: {value: player.inventory, equals: [Sword]}
solution:
  - click: Shop
    expect: {scene: Shop}
  - click: Buy
    expect: {value: player.inventory, contains: Sword}
    want: assertion-failed
  - click: Buy
    expect: {value: player.inventory, contains: Sword}
