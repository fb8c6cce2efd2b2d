"""Choosing among the saved rig profiles."""

import streamlit as st

from prismlab.cassi.profile import RigProfile, saved_profiles


def choose_profile(purpose: str) -> RigProfile | None:
    st.markdown(purpose)
    saved = saved_profiles()
    if not saved:
        st.info("This needs your camera's profile. Save a profile under Calibrate first.")
        return None
    name = st.selectbox("Rig profile", list(saved), key="rig", width=320, persist_state="session")
    profile = RigProfile.load(saved[name])
    st.caption(f"{profile.describe()}.")
    return profile
