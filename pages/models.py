import streamlit as st

from prismlab.cassi.catalogue import ablation_evaluations, shipped_evaluations
from prismlab.ui import models
from prismlab.ui.frame import start_page

start_page("Models")
st.markdown(
    "Every shipped method on CAVE's five test scenes. **These figures cannot be compared with the "
    "LSST paper's**, which are on KAIST."
)

case = models.choose_case()
runs = {name: cases[case] for name, cases in shipped_evaluations().items()}
table = models.overview(runs)
left, right = st.columns(2, gap="medium")
with left:
    models.accuracy_against_cost(table, runs["lsst-u"]["hardware"])
with right:
    models.by_scene(runs, table)
models.show_table(table.drop(columns=["Steps", "Training"]))
models.show_table(table[["Method", "Training"]])
st.caption(
    "The models had different amounts of training, so their gaps are not architecture alone."
)
models.ablation_view(ablation_evaluations())
