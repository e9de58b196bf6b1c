# gazelle:include_pytest_conftest false
def test_it():
    assert True
