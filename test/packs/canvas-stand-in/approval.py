class ApprovalStore:
    """Never holds an approval."""
