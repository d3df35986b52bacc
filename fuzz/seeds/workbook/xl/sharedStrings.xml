<sst uniqueCount="2">
<si><t>name</t></si>
<si><r><t xml:space="preserve">李 </t></r><r><t>Wei_x000D_&amp;&#65;</t></r><rPh><t>li</t></rPh></si>
</sst>
