"""Programs in TVM's Relax: their syntax, their meaning and their generator. None imports TVM."""
