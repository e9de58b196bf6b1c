def test_it():
    assert True
