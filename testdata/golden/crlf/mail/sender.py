from mail import \
    address
from mail import draft
