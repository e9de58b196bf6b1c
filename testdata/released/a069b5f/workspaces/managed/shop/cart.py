import bank.tax
import shop.pricing
