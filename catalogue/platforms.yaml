# What configs need to know of the switches in switches.yaml, under the same names. docs/sonic.md explains the keys.
#
# Names, lanes, SKUs and pool limits are from the device folders of sonic-net/sonic-buildimage (086b03b), and
# Spectrum's cells from its platform/mellanox/asic_table.j2. Tomahawk's cells are from facebook/fboss.
# Table sizes are those that NVIDIA has tested on Spectrum-2 and later, in the Cumulus Linux 5 guide: "Forwarding
# Table Size and Profiles" (default profile) and "Access Control List Configuration" (atomic updates). SONiC's
# may differ.

sn5600:
  source: device/mellanox/x86_64-nvidia_sn5600-r0
  chip: spectrum
  cell: 192
  largest_pool: 158229504
  sonic: {ports: 64, lanes: 8, hwskus: {1: ACS-SN5600}}
  tables: {acl_rules: 12500, routes: 82000}

sn4700:
  source: device/mellanox/x86_64-mlnx_msn4700-r0
  chip: spectrum
  cell: 144
  largest_pool: 60817392
  sonic: {ports: 32, lanes: 8, hwskus: {1: ACS-MSN4700}}
  tables: {acl_rules: 12500, routes: 82000}

sn3420:
  source: device/mellanox/x86_64-mlnx_msn3420-r0
  chip: spectrum
  cell: 144
  sonic: {ports: 48, lanes: 1, lane_step: 4, name_step: 4, hwskus: {1: ACS-MSN3420}}
  tables: {acl_rules: 12500, routes: 82000}

sn2201:
  source: device/mellanox/x86_64-nvidia_sn2201-r0
  chip: spectrum
  cell: 96
  sonic: {ports: 48, lanes: 1, lane_step: 4, hwskus: {1: ACS-SN2201}}

tomahawk5:
  source: device/arista/x86_64-arista_7060x6_64pe_b
  chip: tomahawk
  cell: 254
  largest_pool: 164619432
  sonic:
    stands_in: Arista 7060X6-64PE-B
    ports: 64
    lanes: 8
    first_lane: 1
    # Four ports share 32 lanes. The first four of each half of the box take them in one order, the rest in another.
    order_period: 32
    lane_order: [[2, 0, 1, 3], [3, 1, 0, 2]]
    hwskus: {1: Arista-7060X6-64PE-B-P64, 2: Arista-7060X6-64PE-B-O128}

tomahawk5-cpo:
  source: device/micas/x86_64-micas_m2-w6940-128x1-fr4-r0; the pool as on the other Tomahawk 5
  chip: tomahawk
  cell: 254
  largest_pool: 164619432
  sonic: {ports: 128, lanes: 4, first_lane: 1, name_step: 1, hwskus: {1: M2-W6940-128X1-FR4}}

# Their lanes follow no short rule, or SONiC has no folder for them.

tomahawk4: {source: its chip, chip: tomahawk, cell: 254}
h3c-s9825: {source: its chip, chip: tomahawk, cell: 254}
ruijie-s6980: {source: its chip, chip: tomahawk, cell: 254}
h3c-s9827: {source: its chip, chip: tomahawk, cell: 254, largest_pool: 164619432}
ruijie-s6990: {source: its chip, chip: tomahawk, cell: 254, largest_pool: 164619432}
