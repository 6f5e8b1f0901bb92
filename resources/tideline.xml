<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-tideline-scenario+json">
    <comment>Tideline scenario</comment>
    <sub-class-of type="application/json"/>
    <icon name="tideline"/>
    <glob pattern="*.tideline.json" weight="60"/>
  </mime-type>
</mime-info>
