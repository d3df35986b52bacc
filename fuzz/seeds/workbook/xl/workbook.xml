<workbook xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships">
<workbookPr date1904="0"/>
<sheets><sheet name="People" r:id="r1"/><sheet name="Old" state="hidden" r:id="r1"/></sheets>
<definedNames><definedName name="all">People!$A$1:$C$5</definedName></definedNames>
</workbook>
