"""French and Italian words that lose their vowel before another, as in "l'eau". Each is a token."""

ELIDED = (
    "c d j l m n s t v qu jusqu lorsqu puisqu quoiqu quelqu presqu un all dall dell nell sull coll quell "
    "quest anch cos com dov senz sant tutt nessun ciascun qualcun qualcos bell buon quant mezz gl"
)
