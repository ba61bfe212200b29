<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE topology SYSTEM "hwloc2.dtd">
<topology version="2.0">
  <object type="Machine" os_index="0" cpuset="0xf" complete_cpuset="0xf" nodeset="0x7" complete_nodeset="0x7" gp_index="1" allowed_cpuset="0xf" allowed_nodeset="0x7">
    <object type="Package" os_index="0" cpuset="0x3" complete_cpuset="0x3" nodeset="0x5" complete_nodeset="0x5" gp_index="2">
      <object type="NUMANode" os_index="2" cpuset="0x3" complete_cpuset="0x3" nodeset="0x4" complete_nodeset="0x4" gp_index="3" local_memory="1073741824"/>
      <object type="NUMANode" os_index="0" cpuset="0x3" complete_cpuset="0x3" nodeset="0x1" complete_nodeset="0x1" gp_index="4" local_memory="1073741824"/>
      <object type="PU" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x5" complete_nodeset="0x5" gp_index="5"/>
      <object type="PU" os_index="1" cpuset="0x2" complete_cpuset="0x2" nodeset="0x5" complete_nodeset="0x5" gp_index="6"/>
      <object type="PCIDev" gp_index="7" pci_busid="0000:10:00.0" pci_type="0302 [10de:2330] [0000:0000] a1"/>
      <object type="PCIDev" gp_index="8" pci_busid="0000:20:00.0" pci_type="0302 [10de:2330] [0000:0000] a1"/>
    </object>
    <object type="Package" os_index="1" cpuset="0xc" complete_cpuset="0xc" nodeset="0x2" complete_nodeset="0x2" gp_index="9">
      <object type="NUMANode" os_index="1" cpuset="0xc" complete_cpuset="0xc" nodeset="0x2" complete_nodeset="0x2" gp_index="10" local_memory="1073741824" subtype="HBM"/>
      <object type="PU" os_index="2" cpuset="0x4" complete_cpuset="0x4" nodeset="0x2" complete_nodeset="0x2" gp_index="11"/>
      <object type="PU" os_index="3" cpuset="0x8" complete_cpuset="0x8" nodeset="0x2" complete_nodeset="0x2" gp_index="12"/>
      <object type="PCIDev" gp_index="13" pci_busid="0000:30:00.0" pci_type="0302 [10de:2330] [0000:0000] a1"/>
    </object>
  </object>
  <memattr name="Bandwidth" flags="5">
    <memattr_value target_obj_type="NUMANode" target_obj_gp_index="3" value="100000" initiator_cpuset="0x3"/>
    <memattr_value target_obj_type="NUMANode" target_obj_gp_index="4" value="400000" initiator_cpuset="0x3"/>
  </memattr>
</topology>
