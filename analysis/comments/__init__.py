"""What people wrote in answer to a study's own text questions. Nothing here loads the scientific stack."""
