<?xml version="1.0" encoding="UTF-8"?>
<!--
  A Fast DDS profile for camera images, which overflow the default shared-memory segment of 512 kB.
  Each process takes 12 MiB, which holds two 1080p images, so that four fit in Docker's 64 MiB.

  It adds shared memory and declares no network transport. UDP stays the built-in one, which ROS
  replaces with its own when asked for localhost only; a UDP transport declared here would survive
  that and open every interface.
-->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>large_shared_memory</transport_id>
      <type>SHM</type>
      <segment_size>12582912</segment_size>
      <port_queue_capacity>2048</port_queue_capacity>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="large_images" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>large_shared_memory</transport_id>
      </userTransports>
      <useBuiltinTransports>true</useBuiltinTransports>
    </rtps>
  </participant>
</profiles>
