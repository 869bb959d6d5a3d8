<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <!-- A store is encrypted from its first byte, so only its name tells what it is. -->
  <mime-type type="application/x-khive-store">
    <comment>khive store</comment>
    <icon name="khive-desktop"/>
    <glob pattern="*.khive"/>
  </mime-type>
</mime-info>
