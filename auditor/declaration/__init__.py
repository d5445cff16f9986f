"""What users declare: procedure, model and paper files, as frozen and checked values."""
