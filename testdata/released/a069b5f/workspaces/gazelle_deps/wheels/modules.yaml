manifest:
  modules_mapping:
    invoices: sales_kit
  pip_repository:
    name: pypi
