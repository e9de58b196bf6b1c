from mail import sender
