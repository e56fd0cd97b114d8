"""The pipeline of the steps that move, reshape or delete what a workspace declares.

A step works out a `Restructuring` from the old graph: `moving`, `splitting`, `merging`, `inlining`,
`creating` or `deleting`. `pipeline` then edits the workspace in memory, in stages that each see the
result of the one before:

1. relabel: names, labels and paths change where they are written, and the files move or go;
2. place: calls are copied (`copies`), go to their new packages (`carrying`, `joining`) or get other
   lists (`reshaping`), followed by `exports`, `globs` and `aliases`;
3. keep what each rule had from its package, name or folder (`implicit`);
4. point users at what replaces a target (`rewiring`), and respell the `imports`;
5. add the dependencies that imports lack, and remove those on what is deleted;
6. grant visibility (`grants`), and take back what is left over (`withdrawals`).

The stages are handed over as one proposal, which is proved like any other.
"""
