<worksheet>
<dimension ref="A1:C5"/>
<sheetData>
<row r="1"><c r="A1" t="s"><v>0</v></c><c t="inlineStr"><is><t>born</t></is></c><c t="str"><v>x</v></c></row>
<row r="2"><c r="A2" t="s"><v>1</v></c><c r="B2" s="1"><v>43753.5</v></c><c r="C2" t="b"><v>1</v></c></row>
<row><c><f t="shared" si="0" ref="A3:A4">B2+1</f><v>1.1E+17</v></c><c s="2"><v>1.25</v></c></row>
<row r="4"><c r="A4" t="e"><v>#N/A</v></c></row>
<row r="5"><c r="B5" t="d"><v>2019-10-15T00:00:00</v></c></row>
</sheetData>
<mergeCells><mergeCell ref="C2:C4"/></mergeCells>
</worksheet>
