name: shop past a popup
target: sandbox
settings:
  faults: [{popup: {after: 0.1}}]
include: _popups.yaml
steps:
  - click: Shop
    expect: {scene: Shop}
  - click: Buy
    expect: {value: player.inventory, contains: Sword}
