"""The Streamlit interface: page frame, inputs, figures and views."""
