<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>local.khive.desktop_workbench</id>
  <name>khive desktop</name>
  <summary>Browse and curate your knowledge graph</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>Apache-2.0</project_license>
  <description>
    <p>
      An offline, encrypted workbench for one person's knowledge graph. Bring your Markdown notes, references and
      tables, browse them as a map, merge their duplicates, and decide which of your AI agents' proposals become part
      of it. Every change can be undone, and nothing leaves your machine.
    </p>
  </description>
  <launchable type="desktop-id">khive-desktop.desktop</launchable>
  <provides>
    <binary>khive-desktop</binary>
    <mediatype>application/x-khive-store</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
