import bank.rates
