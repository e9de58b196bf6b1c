import invoices
