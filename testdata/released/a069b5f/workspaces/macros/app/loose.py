import base.ledger
import base.money
