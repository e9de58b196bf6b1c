from mail import address
