<styleSheet>
<numFmts><numFmt numFmtId="164" formatCode="[Red][h]:mm&quot;时&quot;;\-0"/></numFmts>
<fonts><font><sz val="11"/><color rgb="FF102030"/></font></fonts>
<cellXfs><xf numFmtId="0"/><xf numFmtId="22"/><xf numFmtId="164"/></cellXfs>
</styleSheet>
