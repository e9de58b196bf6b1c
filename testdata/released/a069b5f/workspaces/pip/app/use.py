import acme_client
import invoices
import rich
import unusual
import yaml
